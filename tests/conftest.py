from hypothesis import settings

# The same examples on every run, and no limit on time, which a busy machine would break.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
