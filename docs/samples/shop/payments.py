from decimal import Decimal


class Payment:
    def __init__(self, amount):
        self.amount = amount

    def receipt(self):
        return f"{type(self).__name__}: {self.amount:.2f}"


class Card(Payment):
    rate = 0.015

    def fee(self):
        exact = self.amount * Decimal(self.rate)
        return max(exact.quantize(Decimal("0.01")), Decimal("0.25"))


class Wallet(Payment):
    rate = 0.02

    def fee(self):
        exact = self.amount * Decimal(self.rate)
        return max(exact.quantize(Decimal("0.01")), Decimal("0.25"))
