import gettext
import os

import pytest
from django.apps import apps
from django.utils import translation

from config import catalogues, translations


@pytest.fixture
def po(tmp_path):
    def messages(text):
        (tmp_path / "draft.po").write_text(text)
        return translations.read(tmp_path / "draft.po")

    return messages


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        ("", "is not extracted"),
        ('msgid "Hi %(name)s"\nmsgstr ""', "is not translated"),
        ('#, fuzzy\nmsgid "Hi %(name)s"\nmsgstr "Salut %(name)s"', "is marked fuzzy"),
        ('msgid "Hi %(name)s"\nmsgstr "Salut %(nom)s"', "has a faulty translation"),
        ('msgid "Hi %(name)s"\nmsgstr "Bonjour %(name)s"', "but 'Salut %(name)s' in first"),
    ],
)
def test_each_kind_of_fault_is_found(po, entry, fault):
    source, good = po('msgid "Hi %(name)s"\nmsgstr ""'), po('msgid "Hi %(name)s"\nmsgstr "Salut %(name)s"')
    [found] = translations.faults({"first": source, "second": source}, {"first": good, "second": po(entry)})
    assert found.startswith("second: ")
    assert fault in found


def test_updating_keeps_exact_translations_guesses_none_and_drops_the_obsolete(po, tmp_path):
    source = po('#: a.py:1\nmsgid "Rooms"\nmsgstr ""\n\nmsgid "Day"\nmsgstr ""\n\nmsgid "Slot"\nmsgstr ""')
    own = po('msgid "Room"\nmsgstr "Salle"\n\nmsgid "Day"\nmsgstr "Jour"')
    translations.write(tmp_path / "django.po", source, known=[own, po('msgid "Slot"\nmsgstr "Créneau"')])
    assert (tmp_path / "django.po").read_text().split("\n\n")[1:] == [
        'msgid "Day"\nmsgstr "Jour"',
        'msgid "Rooms"\nmsgstr ""',
        'msgid "Slot"\nmsgstr "Créneau"\n',
    ]


def test_a_catalogue_is_compiled_again_when_it_changes(po, tmp_path):
    source = tmp_path / "bookings/pages/locale/fr/LC_MESSAGES/django.po"
    compiled = source.with_suffix(".mo")
    for french in ("Jour", "Journée"):
        day = po(f'msgid "Day"\nmsgstr "{french}"')
        translations.write(source, day, known=[day])
        catalogues.compile_stale(tmp_path)
        with compiled.open("rb") as file:
            assert gettext.GNUTranslations(file).gettext("Day") == french
        os.utime(compiled, (0, 0))


def test_a_template_with_plurals_is_read_as_xgettext_writes_it(po, tmp_path):
    source = po(
        'msgid ""\nmsgstr "Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\\n"\n\n'
        'msgid "day"\nmsgid_plural "days"\nmsgstr[0] ""\nmsgstr[1] ""'
    )
    known = po('msgid "day"\nmsgid_plural "days"\nmsgstr[0] "jour"\nmsgstr[1] "jours"')
    translations.write(tmp_path / "django.po", source, known=[known])
    assert translations.read(tmp_path / "django.po")["", "day"].string == ("jour", "jours")


def test_no_two_choices_of_a_column_share_a_french_name():
    columns = [field for model in apps.get_models() for field in model._meta.fields if field.choices]
    with translation.override("fr"):
        names = {str(column): [str(name) for _value, name in column.flatchoices] for column in columns}

    assert "Gestionnaire" in names["bookings.Membership.role"]
    assert [column for column, own in names.items() if len(set(own)) < len(own)] == []
