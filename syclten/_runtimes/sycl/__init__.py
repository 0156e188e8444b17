"""SYCL devices, reached through dpctl, with dpnp's arrays."""
