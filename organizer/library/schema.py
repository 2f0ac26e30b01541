"""The tables, as numbered migrations. A library's format is the number of migrations that it has had.

Times are seconds. Paths are the bytes of `os.fsencode`, since not every name is text. `spans` is a JSON list of
[start, end] pairs. Ids that leave the database are never used twice.
"""

_PLACES = """
CREATE TABLE state (
    revision INTEGER NOT NULL,  -- counts the writes
    importing INTEGER NOT NULL  -- files have been taken in, and the steps that end an import are still to come
);
INSERT INTO state VALUES (0, 0);

CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    watched INTEGER NOT NULL DEFAULT 1,
    online INTEGER NOT NULL DEFAULT 1
);
CREATE TABLE left_out (path BLOB PRIMARY KEY);  -- taken out of the library, though inside one of its folders

-- One piece of audio, wherever it lies and however it is tagged. Never deleted.
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    audio TEXT NOT NULL UNIQUE,  -- hash of the coded audio, without its tags
    duration REAL NOT NULL
);

-- The hash of every file that has been seen to hold a recording.
CREATE TABLE contents (digest TEXT PRIMARY KEY, recording INTEGER NOT NULL REFERENCES recordings) WITHOUT ROWID;

CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,  -- nanoseconds
    presence TEXT NOT NULL DEFAULT 'present',  -- or offline, missing, cloud
    recording INTEGER REFERENCES recordings,
    earlier INTEGER REFERENCES recordings,  -- what it held before it became unreadable
    problem TEXT,
    waiting INTEGER NOT NULL DEFAULT 0,  -- 1 to be read, 2 to be analysed even if known
    speakers INTEGER,  -- a count given before there was a recording to keep it with
    taken REAL NOT NULL DEFAULT 0,  -- when an import last began on it
    tries INTEGER NOT NULL DEFAULT 0,  -- imports that began on it and did not live to say how it went
    name TEXT NOT NULL,  -- folded, for sorting
    words TEXT NOT NULL,  -- name and tags, folded, for searching
    date TEXT NOT NULL,  -- ISO, local time
    tags TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX files_by_recording ON files (recording);
CREATE INDEX files_waiting ON files (path) WHERE waiting;

CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, gender TEXT);  -- the gender is the estimate
"""

# What the user said. It is written only through `history.Edit`, and analysis never touches it.
_SAID = """
CREATE TABLE identities (
    person INTEGER PRIMARY KEY REFERENCES people,
    name TEXT,
    gender TEXT,  -- female, male or unknown; NULL leaves it to the estimate
    hidden INTEGER NOT NULL DEFAULT 0
);

-- "The voice heard in these spans is this person", or with no person, "is to be forgotten".
CREATE TABLE claims (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL REFERENCES recordings,
    person INTEGER REFERENCES people,
    spans TEXT NOT NULL
);
CREATE INDEX claims_by_recording ON claims (recording);
CREATE INDEX claims_by_person ON claims (person);

-- "These two are different people", with the lower id first.
CREATE TABLE apart (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people,
    other INTEGER NOT NULL REFERENCES people,
    UNIQUE (person, other)
);

-- Those in force on one track never overlap, unless they are of different sounds.
CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL REFERENCES recordings,
    track TEXT NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    label TEXT NOT NULL DEFAULT '',
    person INTEGER REFERENCES people,  -- in place of a label, on the speaker track
    present INTEGER NOT NULL DEFAULT 1,  -- 0: this sound, or any speaker, is not heard here
    aside INTEGER NOT NULL DEFAULT 0  -- made on audio that has since changed, and not in force
);
CREATE INDEX corrections_by_recording ON corrections (recording, track);

CREATE TABLE marks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL REFERENCES recordings,
    kind TEXT NOT NULL,  -- star, tag or note
    text TEXT NOT NULL DEFAULT '',
    start REAL,  -- NULL for the whole recording
    end REAL,
    aside INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX marks_by_recording ON marks (recording);

CREATE TABLE dates (recording INTEGER PRIMARY KEY REFERENCES recordings, date TEXT NOT NULL);
CREATE TABLE speaker_counts (recording INTEGER PRIMARY KEY REFERENCES recordings, count INTEGER NOT NULL);
CREATE TABLE taught (name TEXT PRIMARY KEY);  -- the examples are the sound corrections with this label
CREATE TABLE searches (name TEXT PRIMARY KEY, filter TEXT NOT NULL);

-- Where a forgotten voice is still to be erased from the evidence; 0 stands for the log and the backups.
CREATE TABLE unerased (recording INTEGER PRIMARY KEY);

CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    steps TEXT NOT NULL
);
"""

# What analysis found. All that refers to `analyses` goes when a recording is analysed again or leaves the library.
_FOUND = """
CREATE TABLE analyses (
    recording INTEGER PRIMARY KEY REFERENCES recordings,
    models TEXT NOT NULL,
    warnings TEXT NOT NULL,
    evidence TEXT NOT NULL,  -- the name of its file
    speakers INTEGER,  -- the count that the turns were decided with
    strip BLOB NOT NULL DEFAULT x''
);

CREATE TABLE found (
    recording INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    track TEXT NOT NULL,
    source TEXT NOT NULL,
    segments TEXT NOT NULL,  -- JSON: [start, end, label, confidence]
    UNIQUE (recording, track, source)
);

-- Whom the voice in these spans was taken for. These outlive an analysis, so that people keep their ids.
CREATE TABLE guesses (
    id INTEGER PRIMARY KEY,
    recording INTEGER NOT NULL REFERENCES recordings,
    person INTEGER NOT NULL REFERENCES people,
    spans TEXT NOT NULL
);
CREATE INDEX guesses_by_recording ON guesses (recording);
"""

# What is shown: what was found, with what the user said laid over it.
_SHOWN = """
-- One speaker of one recording. A confirmed voice stays when its recording leaves, so that it is still recognised.
CREATE TABLE voices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL REFERENCES recordings,
    person INTEGER REFERENCES people,  -- NULL only until it has been linked
    confirmed INTEGER NOT NULL DEFAULT 0,
    seconds REAL NOT NULL,
    female_odds REAL NOT NULL DEFAULT 0,
    turns TEXT NOT NULL,  -- a hash of the turns that its voiceprints were made from
    spans TEXT  -- before corrections; NULL for a voice made of corrections
);
CREATE INDEX voices_by_recording ON voices (recording, person);
CREATE INDEX voices_by_person ON voices (person, seconds, recording);

CREATE TABLE voiceprints (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    voice INTEGER NOT NULL REFERENCES voices ON DELETE CASCADE,
    kind TEXT NOT NULL,
    vector BLOB NOT NULL  -- float32
);
CREATE INDEX voiceprints_by_voice ON voiceprints (voice);

CREATE TABLE segments (
    recording INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    track TEXT NOT NULL,
    label TEXT NOT NULL,  -- empty on the speaker track
    start REAL NOT NULL,
    end REAL NOT NULL,
    confidence REAL NOT NULL,
    voice INTEGER NOT NULL,  -- 0 except on the speaker and emotion tracks
    corrected INTEGER NOT NULL,
    PRIMARY KEY (recording, track, label, start)
) WITHOUT ROWID;

-- The segments summed, for filters and the tree.
CREATE TABLE totals (
    recording INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    track TEXT NOT NULL,
    label TEXT NOT NULL,
    voice INTEGER NOT NULL,
    seconds REAL NOT NULL,
    confidence REAL NOT NULL,  -- the highest
    PRIMARY KEY (recording, track, label, voice)
) WITHOUT ROWID;
CREATE INDEX totals_by_label ON totals (track, label, recording, seconds, confidence);

CREATE VIEW persons AS
SELECT id, name, coalesce(name, 'Speaker ' || id) AS label, coalesce(hidden, 0) AS hidden,
    nullif(coalesce(identities.gender, people.gender), 'unknown') AS gender,
    identities.gender IS NOT NULL AS gender_confirmed
FROM people LEFT JOIN identities ON person = id;
"""


def _first() -> str:
    from organizer.library import emotions_schema, linking, search_schema, teaching

    features = (search_schema, linking, teaching, emotions_schema)
    return _PLACES + _SAID + _FOUND + _SHOWN + "".join(feature.TABLES for feature in features)


MIGRATIONS = [_first]
