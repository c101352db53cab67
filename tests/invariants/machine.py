from .rules.amending import Amending
from .rules.booking import Booking
from .rules.catalogue import Catalogue
from .rules.customers import Customers
from .rules.moving import Moving


class Machine(Booking, Moving, Amending, Customers, Catalogue):
    """Every rule, mixed."""


RULES = frozenset(rule.function.__name__ for rule in Machine.setup_state().rules)


def machine_with(rules):
    return type("Machine", (Machine,), dict.fromkeys(RULES - rules))
