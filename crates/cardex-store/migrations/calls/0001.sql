-- The calls of one caller to one target that ended within one batch, as a line of JSON each.
-- The id is the time of the batch, with a serial number in its lowest bits.
CREATE TABLE cardex_calls (
    id {{serial}} PRIMARY KEY,
    caller TEXT NOT NULL,
    target TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX cardex_calls_by_target ON cardex_calls (target, id);
CREATE INDEX cardex_calls_by_caller ON cardex_calls (caller, id);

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
