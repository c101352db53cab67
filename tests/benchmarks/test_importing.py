"""Time and memory of `creneau import` on a shuffled file, against a file a tenth as long."""

import io
import random
import time
import tracemalloc
from datetime import date, timedelta

from django.core.management import call_command

from tests import cast

TECHNICIANS, VISITS_A_DAY = 50, 6
SHORT, LONG = 6_600, 66_000


def shuffled_file(folder, rows):
    def line(n):
        day = date(2020, 1, 1) + timedelta(days=n // (TECHNICIANS * VISITS_A_DAY))
        hour, customer = 8 + n // TECHNICIANS % VISITS_A_DAY, n % (rows // 3)
        return f"Customer {customer},06{10_000_000 + customer},,{day} {hour:02}:00,visit,t{n % TECHNICIANS}"

    lines = [line(n) for n in random.Random(1).sample(range(rows), rows)]
    path = folder / f"{rows}.csv"
    path.write_text("\n".join(["name,phone,email,start,service,technician", *lines]))
    return str(path)


def seconds_to_import(file, rows, *options):
    business = cast.workshop(slug=f"rows-{rows}", technicians=[f"t{n}" for n in range(TECHNICIANS)])
    out, began = io.StringIO(), time.perf_counter()
    call_command("import", business.slug, "bookings", file, *options, stdout=out)
    assert out.getvalue().startswith(f"{rows} added")
    return time.perf_counter() - began


def test_time_is_linear_in_the_rows(transactional_db, tmp_path):
    short, long = (seconds_to_import(shuffled_file(tmp_path, rows), rows) for rows in (SHORT, LONG))
    print(f"\nimport: {SHORT} rows in {short:.1f} s, {LONG} rows in {long:.1f} s")
    assert long / short < 1.5 * LONG / SHORT


def test_memory_is_flat_even_in_a_dry_run(transactional_db, tmp_path):
    peaks = []
    for rows in (SHORT // 3, LONG // 3):
        file = shuffled_file(tmp_path, rows)
        tracemalloc.start()
        seconds_to_import(file, rows, "--dry-run")
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    print(f"\nimport: Python's peak is {peaks[0]:.1f} MB, and {peaks[1]:.1f} MB for ten times the rows")
    assert peaks[1] < 2 * peaks[0]
