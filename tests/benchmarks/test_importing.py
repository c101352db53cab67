"""Time and memory of `creneau import` and `creneau export`, against a file a tenth as long."""

import json
import random
from datetime import date, timedelta

from tests import cast
from tests.benchmarks.commands import measured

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


def measure(installation, output, *arguments):
    with output.open("w") as file:
        return measured(installation, *arguments, stdout=file)


def in_and_out(installation, folder, rows):
    slug, business, output = f"rows-{rows}", folder / "business.json", folder / "output"
    business.write_text(json.dumps(cast.workshop_data(slug=slug, technicians=[f"t{n}" for n in range(TECHNICIANS)])))
    installation.run("load", business)
    figures = {"import": measure(installation, output, "import", slug, "bookings", shuffled_file(folder, rows))}
    assert output.read_text().startswith(f"{rows} added")
    figures["export"] = measure(installation, output, "export", slug, "bookings")
    assert len(output.read_text().splitlines()) == rows + 1
    return figures


def test_time_is_linear_and_memory_is_flat(installation, tmp_path):
    short, long = (in_and_out(installation, tmp_path, rows) for rows in (SHORT, LONG))
    for command in short:
        for rows, (seconds, megabytes) in ((SHORT, short[command]), (LONG, long[command])):
            print(f"\n{command} of {rows} rows: {seconds:.1f} s, {megabytes:.0f} MB", end="")
    assert all(long[command][0] < 1.2 * LONG / SHORT * short[command][0] for command in short)
    assert all(long[command][1] < 1.2 * short[command][1] for command in short)
