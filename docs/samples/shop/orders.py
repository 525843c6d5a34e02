class Cart:
    def __init__(self):
        self.lines = []

    def __len__(self):
        return len(self.lines)

    def add(self, item, count=1):
        self.lines.append((item, count))

    def total(self):
        return sum(item.price * count for item, count in self.lines)

    def __eq__(self, other):
        if type(other) is not type(self):
            return NotImplemented
        return sorted(self.lines) == sorted(other.lines)

    def __hash__(self):
        return hash(tuple(sorted(self.lines)))


class WishList:
    def __init__(self):
        self.lines = {}

    def __len__(self):
        return len(self.lines.keys())

    def add(self, item, count=1):
        self.lines[item] = count

    def total(self):
        return sum(item.price for item in self.lines)


class SharedCart(Cart):
    def __eq__(self, other):
        if type(other) is not type(self):
            return NotImplemented
        return sorted(self.lines) == sorted(other.lines)
