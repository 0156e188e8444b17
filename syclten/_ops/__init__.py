"""The operations: check arguments, settle shape and dtype, pick a schedule, launch."""
