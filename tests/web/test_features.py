import aocstore


def test_the_feature_model_follows_the_store(zoo, server, tmp_path):
    client = server(tmp_path / "zoo.db", LATTICE_INCIDENCES=100).client
    for name in ("yeti", "nessie"):
        model = aocstore.feature_model(zoo, 2, "Zoo")
        found = client.get("/api/feature-model", params={"min_support": 2, "root": "Zoo"}).json()
        assert found == {"revision": zoo.revision, **model.summary(), "uvl": model.uvl}
        zoo.add_object(name, ["hides"])
    assert client.get("/api/feature-model?root=").status_code == 422
    zoo.add_object("hydra", [f"head {number}" for number in range(100)])
    assert "aocstore export" in client.get("/api/feature-model").text
