"""How much to try. CI takes a seeded sample; `tools/dev powercut` takes everything."""
import os

LONG = os.environ.get("WEIR_POWERCUT") == "long"
SEED = os.environ.get("WEIR_SEED", "0")
MIXES = 2 if LONG else 1  # images at each point, beside all dropped and all kept


def spread(calls, numbers, count, rng):
    """`count` of the numbers, whose calls are of as many kinds as fit."""
    numbers = list(numbers)
    rng.shuffle(numbers)
    one_of_each = {calls[number].kind: number for number in numbers}.values()
    return sorted(list(dict.fromkeys([*one_of_each, *numbers]))[:count])


def sample(calls, numbers, count, rng):
    return list(numbers) if LONG else spread(calls, numbers, count, rng)
