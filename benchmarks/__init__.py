"""Times syclten beside its peers. See docs/performance.md."""
