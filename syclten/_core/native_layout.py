"""The memory that the native runtime shares with its machine code. Positions count 64-bit words."""

# A job, which is a range of a launch's groups. The launch's arguments follow.
NEXT_GROUP, STOP_GROUP, THREADS, WORK, ARGUMENTS = range(5)

# The pool: whether a job has it, and the addresses of the functions that take and free a lock.
IN_USE, ACQUIRE, RELEASE = range(3)

# A worker's seat. The seats follow the pool's own words, far enough apart to share no cache line.
STATE, WAKE_LOCK, DONE_LOCK, LOCAL_MEMORY, ITS_POOL = range(5)
SEAT_WORDS = 16

# A seat's states. Any greater value is the address of a job on offer.
AWAKE, ASLEEP, WORKING, AWAITED = range(4)
