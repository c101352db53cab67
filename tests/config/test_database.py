from django.db import connection


def test_the_tests_role_owns_the_database_and_is_subject_to_row_level_security(db):
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT rolsuper, rolbypassrls, datdba = r.oid FROM pg_roles r, pg_database"
            " WHERE rolname = current_user AND datname = current_database()"
        )
        assert cursor.fetchone() == (False, False, True)


def test_the_embedded_server_folds_accented_letters_and_stays_off_the_network(db):
    with connection.cursor() as cursor:
        cursor.execute("SELECT lower('ÉLODIE'), current_setting('listen_addresses')")
        assert cursor.fetchone() == ("élodie", "")


def test_healthz_answers_when_the_database_does(db, client):
    assert client.get("/healthz").status_code == 200
