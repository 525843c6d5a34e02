from aocstore.incremental.identity import Identity, inherited_ids


def test_labels_keep_their_id_when_the_intent_changes():
    assert inherited_ids({7: Identity("g", "a")}, {0: Identity("g", "ab")}) == {0: 7}


def test_an_intent_keeps_its_id_when_the_labels_change():
    assert inherited_ids({7: Identity("g", "a")}, {0: Identity("gh", "a")}) == {0: 7}


def test_labels_win_over_the_intent():
    new = {0: Identity("h", "a"), 1: Identity("g", "ab")}
    assert inherited_ids({7: Identity("g", "a")}, new) == {1: 7}
