from statistics import mean

from tests.bookings.scheduling import simulation

SEEDS = range(10)


def test_ranked_offers_save_a_quarter_of_the_driving_with_no_fewer_bookings():
    results = {}
    for choose in (simulation.first_free, simulation.best_offer, simulation.any_offer):
        months = [simulation.play(choose, seed) for seed in SEEDS]
        bookings, driving = mean(month.bookings for month in months), mean(month.driving_minutes for month in months)
        results[choose] = bookings, driving
        saved = 1 - driving / results[simulation.first_free][1]
        full = mean(month.fullness for month in months)
        print(f"\n{choose.__name__}: {bookings:.0f} bookings, {full:.0%} full, {driving / 60:.0f} h, {saved:.0%} saved")

    (ranked_bookings, ranked_driving), (plain_bookings, plain_driving) = (
        results[simulation.best_offer],
        results[simulation.first_free],
    )
    assert ranked_bookings >= plain_bookings
    assert ranked_driving <= 0.75 * plain_driving
