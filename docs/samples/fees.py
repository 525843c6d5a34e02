class Payment:
    rate = 0.015

    def fee(self, amount):
        exact = amount * self.rate + (0.3 if amount < 10 else 0)
        return min(round(exact, 2), 15.0)


class Wallet(Payment):
    rate = 0.02

    def fee(self, amount):
        exact = amount * self.rate + (0.3 if amount < 10 else 0)
        return min(round(exact, 2), 15.0)
