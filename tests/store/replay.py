"""Follow a store's order through its changes alone, as a subscriber would."""


class Replica:
    def __init__(self, poset=()):
        self.concepts = {concept.id for concept in poset}
        self.objects = {name: c.id for c in poset for name in c.own_objects}
        self.attributes = {name: c.id for c in poset for name in c.own_attributes}
        self.bottom = next((c.id for c in poset if not c.extent), None)
        self.edges = {(c.id, p.id) for c in poset if c.extent for p in c.parents}

    def apply(self, change):
        assert change.summary is None
        labels_before = self._labels()
        for places, moves in (self.objects, change.objects), (self.attributes, change.attributes):
            for name, (source, target) in moves.items():
                assert places.pop(name, None) == source
                if target is not None:
                    places[name] = target
        for present, added, removed in (
            (self.concepts, change.concepts_added, change.concepts_removed),
            (self.edges, change.edges_added, change.edges_removed),
        ):
            assert present.isdisjoint(added) and present.issuperset(removed)
            present.difference_update(removed)
            present.update(added)
        self.bottom = change.bottom
        labels = self._labels()
        stayed = labels.keys() & labels_before.keys()
        relabelled = sorted(i for i in stayed if labels[i] != labels_before[i])
        assert list(change.concepts_relabelled) == relabelled

    def _labels(self):
        labels = {}
        for side, places in enumerate([self.objects, self.attributes]):
            for name, concept in places.items():
                labels.setdefault(concept, set()).add((side, name))
        return labels

    def assert_equals(self, poset):
        assert vars(self) == vars(Replica(poset))
        childless = self.concepts - {parent for _, parent in self.edges} - {self.bottom}
        derived = {(self.bottom, parent) for parent in childless if self.bottom}
        assert self.edges | derived == set(poset.edges())
