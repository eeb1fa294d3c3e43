-- What tasks are found by. A task itself is the sum of its events, so adding one costs the same however many it has.
CREATE TABLE cardex_tasks (
    id TEXT NOT NULL PRIMARY KEY,
    agent TEXT NOT NULL,
    owner TEXT NOT NULL,
    context TEXT NOT NULL,
    state TEXT NOT NULL,
    status_at BIGINT NOT NULL,
    -- The number of events. A write names the one that it expects, so of two writers only one wins.
    length BIGINT NOT NULL,
    -- While some process works on it, when that process counts as gone; otherwise 0.
    held_until BIGINT NOT NULL,
    memo TEXT NOT NULL,
    push TEXT NOT NULL
);
CREATE INDEX cardex_tasks_by_owner ON cardex_tasks (owner, status_at, id, agent);
CREATE INDEX cardex_tasks_by_context ON cardex_tasks (context);
CREATE INDEX cardex_tasks_by_age ON cardex_tasks (status_at);
CREATE INDEX cardex_tasks_held ON cardex_tasks (held_until) WHERE held_until > 0;

CREATE TABLE cardex_task_events (
    task TEXT NOT NULL,
    place BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (task, place)
);
