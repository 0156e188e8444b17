"""Gray and Scott's reaction and diffusion. Usage: python examples/gray_scott.py [picture.png]"""

import sys

import matplotlib.pyplot as plt
import numpy as np

import syclten

HEIGHT, WIDTH, STEPS = 200, 600, 8000


def laplacian(field):
    return field[-1, 0] + field[1, 0] + field[0, -1] + field[0, 1] - 4 * field[0, 0]


def step(u, v, kill, feed):
    reaction = u[0, 0] * v[0, 0] * v[0, 0]
    return (
        u[0, 0] + 0.16 * laplacian(u) - reaction + feed * (1 - u[0, 0]),
        v[0, 0] + 0.08 * laplacian(v) + reaction - (feed + kill[0, 0]) * v[0, 0],
    )


def main(path="gray_scott.png"):
    rng, put = np.random.default_rng(0), syclten.devices()[0].asarray
    seeds = np.kron(rng.random((HEIGHT // 10, WIDTH // 10)) < 0.1, np.ones((10, 10), np.float32))
    seeds += rng.random(seeds.shape, np.float32) / 50
    kill = put(np.linspace(0.058, 0.066, WIDTH, dtype=np.float32))  # it broadcasts down the rows

    now, spare = ((put(1 - seeds / 2), put(seeds / 4)) for _ in range(2))
    for _ in range(STEPS):
        syclten.stencil(step, *now, kill, 0.037, boundary=("wrap", "edge"), out=spare)
        now, spare = spare, now

    pattern = np.array(now[1].tolist())
    plt.imsave(path, pattern, cmap="magma")
    print(f"The pattern covers {np.mean(pattern > 0.2):.0%} of the plane. Saved {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
