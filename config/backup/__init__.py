"""`creneau backup` and `creneau restore`. pg_dump cannot do it: no role of ours may read past row-level security."""
