"""How the resolver's time grows from a room of 50 instances to one of 500."""

import random
import time

from rei_core import Dialogue, Person, Point, Scene, SceneObject, Speaker, Turn
from rei_tocc import load_grounded

FURNITURE = ("table", "shelf", "counter", "cabinet", "chair")
THINGS = "mug plate bowl spoon book towel apple bottle box pen vase candle sponge jar cup".split()
COLOURS = ("red", "blue", "green", "white", "black")
REQUESTS = (
    "Put the {colour} {thing} on the nearest {place}.",
    "Bring me the {thing} next to the {other}.",
    "Wash the second {thing} from the left.",
    "Pick up the {thing} between the {other} and the {place}.",
    "Take the {colour} {thing} from the top {place} and bring it here.",
    "Fetch the {thing}.",
)


def room(size: int, rng: random.Random) -> Scene:
    def spot(x: float, y: float, spread: float) -> Point:
        return Point(
            x + rng.uniform(-spread, spread),
            y + rng.uniform(-spread, spread),
            rng.uniform(0.4, 1.6),
        )

    places = [
        SceneObject(f"f{n}", FURNITURE[n % 5], position=spot(0, 0, 6)) for n in range(size // 10)
    ]
    things = [
        SceneObject(
            f"t{n}",
            THINGS[n % 15],
            on.id,
            spot(*on.position[:2], 0.4),
            attributes=(rng.choice(COLOURS),),
        )
        for n, on in enumerate(rng.choices(places, k=size - len(places)))
    ]
    return Scene((*places, *things), people=(Person("p", "Ines", Point(0, 0, 1.6), (1, 0)),))


def main() -> None:
    rng, times = random.Random(0), {}
    for size in (50, 500):
        # Every request is new and has a scene of its own, so that no cache flatters either size.
        requests = []
        for form in REQUESTS * 25:
            thing, other = rng.sample(THINGS, 2)
            text = form.format(
                colour=rng.choice(COLOURS), thing=thing, other=other, place=rng.choice(FURNITURE)
            )
            requests.append((Dialogue((), Turn(Speaker.HUMAN, text, "p")), room(size, rng)))
        resolver = load_grounded()
        began = time.process_time()
        for request in requests:
            resolver.resolve(*request)
        times[size] = 1000 * (time.process_time() - began) / len(requests)
        print(f"{size} instances: {times[size]:.1f} ms a request")
    print(f"ratio: {times[500] / times[50]:.2f}")


if __name__ == "__main__":
    main()
