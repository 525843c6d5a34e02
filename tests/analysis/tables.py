"""Small tables in which equal and nested lines are common."""

from hypothesis import strategies as st

tables = st.dictionaries(st.sampled_from("1234567"), st.frozensets(st.sampled_from("abcde")))


def lines(context):
    rows = {name: context.intent([name]) for name in context.objects}
    return rows, {name: context.extent([name]) for name in context.attributes}
