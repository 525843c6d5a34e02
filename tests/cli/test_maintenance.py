import aocstore


def test_backup_copies_and_keeps_an_existing_file(cli, zoo):
    assert cli.json("backup", "zoo.db", "copy.db") == {"revision": 1}
    zoo.remove_object("bat")
    assert "--overwrite" in cli.refusal("backup", "zoo.db", "copy.db")
    assert cli("backup", "zoo.db", "copy.db", "--overwrite") == "Copied revision 2 to copy.db.\n"
    with aocstore.open(cli.folder / "copy.db") as copy:
        assert copy.context() == zoo.context()


def test_changes_start_where_the_pruned_log_does(cli, zoo):
    zoo.remove_object("bat")
    assert cli.json("prune", "zoo.db", "--keep", "1") == {"log_start": 1}
    assert [change["revision"] for change in cli.json("changes", "zoo.db")] == [2]
    assert "snapshot" in cli.refusal("changes", "zoo.db", "--since", "0")


def test_verify_with_all_builders(cli, zoo):
    assert "match Hermes, Ceres and Pluton" in cli("verify", "zoo.db", "--algorithm", "all")
