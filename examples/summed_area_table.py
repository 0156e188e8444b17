"""Box sums of any size at a fixed cost, from a summed-area table."""

import numpy as np
import skimage.data

import syclten


def summed_area_table(image):
    """table[y, x] is the sum of image[:y, :x]."""
    down = syclten.cumulative_sum(image, axis=0, include_initial=True)
    return syclten.cumulative_sum(down, axis=1, include_initial=True)


def box_sums(table, side):
    return table[side:, side:] + table[:-side, :-side] - table[side:, :-side] - table[:-side, side:]


def main():
    image = skimage.data.camera()
    table = summed_area_table(syclten.devices()[0].asarray(image))
    for side in (3, 25):
        sums = np.from_dlpack(box_sums(table, side), device="cpu")
        windows = np.lib.stride_tricks.sliding_window_view(image, (side, side))
        np.testing.assert_array_equal(sums, windows.sum(axis=(2, 3)))
        print(f"{side}x{side} boxes agree with NumPy; brightest mean {sums.max() / side**2:.1f}")


if __name__ == "__main__":
    main()
