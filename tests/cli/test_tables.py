TABLE = "name;size;kg;note\nowl;S;1,5;a\nemu;L;40;b\n"
SCALES = ["--scale", "ordinal", "--column", "note=skip", "--values", "size=S,L", "--decimal", ","]


def test_import_and_reading_commands_take_the_same_options(cli):
    (cli.folder / "a.csv").write_text(TABLE)
    assert "--scale nominal" in cli.refusal("import", "s.db", "a.csv")
    assert not (cli.folder / "s.db").exists()
    cli("import", "s.db", "a.csv", *SCALES)
    assert cli("find", "s.db", "kg<=1,5", "size<=S") == "owl\n"
    found = cli("find", "-", "emu", "--format", "csv", "--transpose", *SCALES, input=TABLE)
    assert found == "kg<=40\nsize<=L\n"


def test_options_for_a_file_are_not_ignored_on_a_store(cli):
    cli.store({"g": ["a"]})
    assert "taken for a store" in cli.refusal("info", "s.db", "--transpose")


def test_a_malformed_choice_is_a_wrong_call(cli):
    assert "COLUMN=" in cli.run("info", "a.csv", "--column", "size", status=2).stderr
