"""The stored format. docs/library.md describes it; any change needs a new FORMAT_VERSION."""

FORMAT_VERSION = 1
APPLICATION_ID = 0x43576C62  # "CWlb"

SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

CREATE TABLE papers (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    year INTEGER,
    title TEXT NOT NULL,
    title_derived INTEGER NOT NULL,
    model_written INTEGER NOT NULL,
    venue TEXT,
    area TEXT,
    url TEXT,
    doi TEXT,
    arxiv_id TEXT,
    openreview_id TEXT,
    source TEXT NOT NULL,
    authors TEXT NOT NULL,
    keywords TEXT NOT NULL,
    abstract TEXT NOT NULL,
    original TEXT
);
CREATE INDEX papers_by_year ON papers (year);

CREATE TABLE copies (
    digest BLOB NOT NULL UNIQUE,
    paper INTEGER NOT NULL REFERENCES papers ON DELETE CASCADE,
    source TEXT NOT NULL,
    own_id TEXT NOT NULL,
    text_key BLOB NOT NULL,
    title_key BLOB
);
CREATE INDEX copies_by_paper ON copies (paper);
CREATE INDEX copies_by_id ON copies (own_id);
CREATE INDEX copies_by_text ON copies (text_key, title_key);

CREATE TABLE aliases (
    kind TEXT NOT NULL,
    alias TEXT NOT NULL,
    paper INTEGER NOT NULL REFERENCES papers ON DELETE CASCADE,
    PRIMARY KEY (kind, alias)
) WITHOUT ROWID;
CREATE INDEX aliases_by_paper ON aliases (paper);

CREATE TABLE facets (
    number INTEGER PRIMARY KEY,
    field TEXT NOT NULL,
    value TEXT NOT NULL,
    UNIQUE (field, value)
);
CREATE TABLE paper_facets (
    facet INTEGER NOT NULL,
    paper INTEGER NOT NULL REFERENCES papers ON DELETE CASCADE,
    PRIMARY KEY (facet, paper)
) WITHOUT ROWID;
CREATE INDEX facets_by_paper ON paper_facets (paper);
CREATE VIRTUAL TABLE facet_words USING fts5 (
    value, content='', tokenize='unicode61 remove_diacritics 2'
);

CREATE VIRTUAL TABLE words USING fts5 (
    title, abstract, keywords, area, content='', tokenize='porter unicode61 remove_diacritics 2'
);

CREATE TABLE names (
    key TEXT NOT NULL,
    introduced INTEGER NOT NULL,
    paper INTEGER NOT NULL REFERENCES papers ON DELETE CASCADE,
    text TEXT NOT NULL,
    expansion TEXT,
    PRIMARY KEY (key, introduced DESC, paper)
) WITHOUT ROWID;
CREATE INDEX names_by_paper ON names (paper);

CREATE TABLE embedders (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    papers INTEGER NOT NULL DEFAULT 0,
    chunks INTEGER NOT NULL DEFAULT 0,
    last_chunk INTEGER NOT NULL DEFAULT 0,
    last_drop INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE vectors (
    number INTEGER PRIMARY KEY,
    embedder INTEGER NOT NULL,
    digest BLOB NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (embedder, digest)
);

CREATE TABLE chunks (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    paper INTEGER NOT NULL REFERENCES papers ON DELETE CASCADE,
    embedder INTEGER NOT NULL,
    position INTEGER NOT NULL,
    vector INTEGER NOT NULL,
    UNIQUE (paper, embedder, position)
);

CREATE TABLE dropped_chunks (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    embedder INTEGER NOT NULL,
    chunk INTEGER NOT NULL
);

CREATE TRIGGER chunk_added AFTER INSERT ON chunks BEGIN
    UPDATE embedders
    SET papers = papers + (new.position = 0), chunks = chunks + 1, last_chunk = new.number
    WHERE number = new.embedder;
END;
CREATE TRIGGER chunk_dropped AFTER DELETE ON chunks BEGIN
    INSERT INTO dropped_chunks (embedder, chunk) VALUES (old.embedder, old.number);
    UPDATE embedders
    SET papers = papers - (old.position = 0), chunks = chunks - 1, last_drop = last_insert_rowid()
    WHERE number = old.embedder;
END;

CREATE TABLE chroma (
    embedder INTEGER NOT NULL,
    place TEXT NOT NULL,
    name TEXT NOT NULL,
    stamp TEXT,
    last_chunk INTEGER NOT NULL,
    last_drop INTEGER NOT NULL,
    written INTEGER NOT NULL,
    PRIMARY KEY (embedder, place)
) WITHOUT ROWID;
"""
