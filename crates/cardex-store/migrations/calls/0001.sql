-- Calls of one caller to one target that ended within one tick, as a line of JSON each.
-- A tick is a tenth of a second, counted from 1970. The id is random, so that replicas need not agree on it.
CREATE TABLE cardex_calls (
    tick BIGINT NOT NULL,
    id BIGINT NOT NULL,
    caller TEXT NOT NULL,
    target TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tick, id)
);
CREATE INDEX cardex_calls_by_target ON cardex_calls (target, tick);
CREATE INDEX cardex_calls_by_caller ON cardex_calls (caller, tick);

-- Their counts for each minute and band of duration.
CREATE TABLE cardex_call_counts (
    target TEXT NOT NULL,
    minute BIGINT NOT NULL,
    band BIGINT NOT NULL,
    calls BIGINT NOT NULL,
    failed BIGINT NOT NULL,
    refused BIGINT NOT NULL,
    micros BIGINT NOT NULL,
    PRIMARY KEY (target, minute, band)
);
CREATE INDEX cardex_call_counts_by_minute ON cardex_call_counts (minute);
