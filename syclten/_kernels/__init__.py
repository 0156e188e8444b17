"""The algorithms, one to a module, in numba-dpex's kernel API.

Only a compiler process imports these modules. Each has factories that take a spec and return a
kernel; whatever a factory's closure holds is a compile-time constant.
"""
