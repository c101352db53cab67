import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bookings.scheduling.hours import instant
from tests.benchmarks import workload
from tests.benchmarks.workload import median_ms

CLIENTS = 16

# A thousand bookings each for a thousand other businesses, copied from this one's over the same weeks.
A_MILLION_OTHERS = """
    CREATE TEMP TABLE others AS SELECT 1000 + n AS id FROM generate_series(1, 1000) n;
    INSERT INTO bookings_business
    SELECT (jsonb_populate_record(b, jsonb_build_object('id', o.id, 'slug', 'other-' || o.id))).*
    FROM bookings_business b, others o WHERE b.id = {id};
    SET session_replication_role = replica;
    INSERT INTO bookings_booking
    SELECT (jsonb_populate_record(b, jsonb_build_object('id', o.id * 100000 + b.id, 'business_id', o.id))).*
    FROM bookings_booking b, others o
    WHERE b.id IN (SELECT id FROM bookings_booking WHERE business_id = {id} AND id % 6 = 0 LIMIT 1000);
    INSERT INTO bookings_assignment (business_id, booking_id, technician_id, start_at, end_at)
    SELECT business_id, id, business_id * 1000 + technician_id, start_at, end_at
    FROM bookings_booking WHERE business_id > 1000;
"""


def test_slots_against_the_bare_sweep(installation):
    plain = installation.inside(workload.store)
    large = installation.inside(workload.store, "large", 500)
    driving = installation.inside(partial(workload.store, "driving", driving=True))
    client = installation.client()
    slots = json.loads(client.get(plain.slots_path))["slots"]
    assert sum(len(slot["technicians"]) for slot in slots) == sum(map(len, plain.sweep().values())) == 5700

    paths = (plain.slots_path, large.slots_path, driving.slots_path + "&postcode=75014")
    sweep, http, at_500, with_driving = median_ms(plain.sweep, *(partial(client.get, path) for path in paths))
    print(f"\nsweep {sweep:.1f} ms; GET slots {http:.1f} ms = {http / sweep:.1f}x")
    print(f"500 technicians {at_500:.0f} ms = {at_500 / http:.1f}x")
    print(f"driving {with_driving:.1f} ms = {with_driving / http:.1f}x")
    assert http <= 7 * sweep
    assert at_500 <= 11 * http
    assert with_driving <= 3 * http


def test_slots_beside_a_million_other_bookings(installation):
    plain, client = installation.inside(workload.store), installation.client()

    def ratio():
        sweep, http = median_ms(plain.sweep, partial(client.get, plain.slots_path), rounds=200)
        return http / sweep

    alone = ratio()
    with installation.connect("postgres") as database:
        database.execute(A_MILLION_OTHERS.format(id=plain.business.id))
        assert database.execute("SELECT count(*) FROM bookings_assignment").fetchone() == (1_006_600,)
        database.execute("VACUUM ANALYZE")
        database.execute("CHECKPOINT")
    crowded = ratio()
    print(f"\nGET slots with a million other bookings: {crowded / alone:.2f}x")
    assert crowded <= 1.3 * alone


def test_bookings_a_second_with_the_worker_running(installation):
    plain = installation.inside(workload.store)
    free = [(start, key) for start, keys in plain.sweep().items() if start % 3600 == 0 for key in keys][:1600]

    def book_all(share):
        client = installation.client()
        for start, key in share:
            customer = {"name": f"Client {start} {key}", "email": f"c{start}.{key}@example.com"}
            body = {
                "service": "visit",
                "start": instant(start).isoformat(),
                "technician": f"t{key}",
                "customer": customer,
            }
            status, reply = client.send("POST", f"/api/v1/{plain.business.slug}/bookings", body)
            assert status == 201, reply

    began = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(book_all, [free[n::CLIENTS] for n in range(CLIENTS)]))
    print(f"\nPOST bookings, {CLIENTS} clients: {len(free) / (time.perf_counter() - began):.0f} a second")
    with installation.connect("postgres") as database:
        assert database.execute("SELECT count(*) FROM bookings_booking").fetchone() == (6600 + len(free),)
