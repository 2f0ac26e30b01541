"""Sounds to analyse, and the tracks that the full method finds in them."""

from itertools import pairwise

import numpy as np

from organizer.engine.audio.piece import Piece
from organizer.engine.blocks import blocks
from organizer.engine.grid import HOP, RATE
from organizer.engine.measure import measure
from organizer.engine.sounds.classes import EncoderClasses
from organizer.engine.sounds.detectors import EncoderSounds
from training import augment


def tracks(samples, treble=0.0):
    piece = Piece(samples.astype(np.float32), np.zeros(len(samples) // HOP, np.float32) + np.float32(treble))
    evidence = measure(blocks([piece]), [EncoderClasses(), EncoderSounds()])
    classes = EncoderClasses().classify(evidence)
    assert [classes[0].start, classes[-1].end] == [0, evidence.duration]
    assert all(a.end == b.start and a.label != b.label for a, b in pairwise(classes))
    return classes, EncoderSounds().detect(evidence, classes)


def labels(track):
    return [segment.label for segment in track]


def noise(seconds, decibels):
    return augment.at_level(augment.coloured_noise(round(seconds * RATE), np.random.default_rng(1)), decibels)


def sound(corpus, seconds, decibels=-25, /, **columns):
    clip = max(corpus.clips("train", **columns), key=lambda clip: min(clip.seconds, seconds))
    return augment.at_level(clip.samples()[: round(seconds * RATE)], decibels)
