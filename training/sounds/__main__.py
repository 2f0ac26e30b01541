"""Make resources/models/sounds.npz and, if asked, traits.npz."""

import argparse

import numpy as np

from organizer.engine import downloads, weights
from organizer.engine.sounds import taxonomy
from training import mixtures
from training.sounds import lessons
from training.sounds.fit import fit
from training.sounds.traits import fit_traits
from training.sounds.votes import fit_votes

EPOCHS = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tuning", action="store_true", help="leave the held-out clips out, for `benchmarks.sounds.tracks --tuning`"
    )
    parser.add_argument("--traits", action="store_true", help="remake traits.npz too, which outdates all stored traits")
    arguments = parser.parse_args()
    downloads.fetch_missing([downloads.WHISPER], retry=True)
    traits = {} if arguments.traits else weights.load("traits")
    taught, scales = lessons.load([part for part in lessons.PARTS if not (part.held_out and arguments.tuning)], traits)
    if not traits:
        traits = scales | fit_traits(taught)
        mixtures.save("traits", traits | {"projection": traits["projection"].astype(np.float16)})
    mixtures.save("sounds", fit_votes(taught, traits) | fit(taught, EPOCHS) | {"names": np.array(taxonomy.NAMES)})


if __name__ == "__main__":
    main()
