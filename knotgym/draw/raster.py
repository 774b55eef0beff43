"""A picture as pixels."""

from itertools import chain

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from knotgym.compiled.jit import jit, jit_inline
from knotgym.draw.shapes import Picture, Stroke, channels

Pixels = NDArray[np.uint8]  # [height, width, 3]

_THINNEST = 1 / 3  # of a pixel, so that the lines of a huge grid still show


@jit_inline
def _reach(start: float, stop: float, margin: float, length: int) -> range:
    return range(max(int(min(start, stop) - margin + 1), 0), min(int(max(start, stop) + margin) + 1, length))


@jit
def _paint(pixels: Pixels, strokes: NDArray[np.float64], left: float, top: float, scale: float) -> None:
    """Each pixel takes as much ink as its distance from the stroke lets it, which smooths the edges."""
    shares = np.empty(pixels.shape[1], np.int32)  # out of 256, along one row
    for stroke in strokes:
        x0, y0 = (stroke[0] - left) * scale - 0.5, (stroke[1] - top) * scale - 0.5
        dx, dy = (stroke[2] - stroke[0]) * scale, (stroke[3] - stroke[1]) * scale
        width, colour, radius = max(stroke[4] * scale, _THINNEST), int(stroke[5]), stroke[6] * scale
        margin, inverse = radius + width / 2 + 0.5, 1 / max(dx * dx + dy * dy, 1e-9)
        xs, was_beside = _reach(x0, x0 + dx, margin, pixels.shape[1]), False
        for y in _reach(y0, y0 + dy, margin, pixels.shape[0]):
            # Between its ends, each row of an upright stroke is like the last.
            beside = dx == 0 and min(y0, y0 + dy) <= y <= max(y0, y0 + dy)
            if not (beside and was_beside):
                for x in xs:
                    along = min(max(((x - x0) * dx + (y - y0) * dy) * inverse, 0.0), 1.0)
                    distance = abs(np.sqrt((x - x0 - along * dx) ** 2 + (y - y0 - along * dy) ** 2) - radius)
                    shares[np.uintp(x)] = 256 * max(min(width / 2 + 0.5 - distance, width, 1.0), 0.0)
            was_beside = beside
            for x in xs:
                for channel in range(3):
                    at = np.uintp(y), np.uintp(x), channel
                    old, ink = np.int32(pixels[at]), colour >> (16 - 8 * channel) & 255
                    pixels[at] = old + ((ink - old) * shares[np.uintp(x)] >> 8)


def to_pixels(picture: Picture, width: int) -> Pixels:
    """Without the labels."""
    scale = width / picture.width
    pixels = np.full((round(scale * picture.height), width, 3), 255, np.uint8)
    strokes = np.fromiter(chain.from_iterable(picture.strokes), float).reshape(-1, len(Stroke._fields))
    _paint(pixels, strokes, float(picture.left), float(picture.top), scale)
    return pixels


def to_image(picture: Picture, width: int) -> Image.Image:
    image = Image.fromarray(to_pixels(picture, width))
    for label in picture._replace(strokes=()).placed(0, 0, width).labels:
        font = ImageFont.load_default(max(label.size, 1))
        ImageDraw.Draw(image).text((label.x, label.y), label.text, channels(label.colour), font, anchor="ms")
    return image
