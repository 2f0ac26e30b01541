import pytest

from organizer.library.people.naming import holds_name


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("call ANNA  lee back", "Anna Lee"),
        ("anna_lee-2", "Anna Lee"),
        ("Anna's reply", "Anna"),
        ("callWithAnna2", "Anna"),
        ("Anna (phone)", "Anna"),
        ("zoe", "Zoë"),
        ("Soren speaks", "Søren"),
        ("OBrien", "O'Brien"),
        ("O\u2019Brien", "OBrien"),
        ("rozmowa z Michałem", "Michał"),
        ("звонок с Яном", "Ян"),
        ("Ерланның сөзі", "Ерлан"),
        ("قلت لأحمد", "أحمد"),
        ("和Anna聊天", "Anna"),
        ("采访张伟的录音", "張偉"),
        ("김민수가", "김민수"),
        ("ask 🦊 again", "🦊"),
    ],
)
def test_a_name_is_found_however_it_is_written(text, name):
    assert holds_name(text, name)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Hannah", "Anna"),
        ("annals", "Anna"),
        ("январь", "Ян"),
        ("конец мира", "Ира"),
        ("Room 112", "12"),
        ("Anna", "Anna Lee"),
        ("Lee, then Anna", "Anna Lee"),
        ("", "?"),
        ("a", "🦊"),
    ],
)
def test_other_words_are_not_the_name(text, name):
    assert not holds_name(text, name)
