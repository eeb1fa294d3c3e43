-- Written by `cargo xtask dump-format`. A released format's dump is never changed.
CREATE TABLE cardex_format (name TEXT PRIMARY KEY, version BIGINT NOT NULL);
CREATE TABLE cardex_head (
    revision BIGINT NOT NULL,
    token BIGINT NOT NULL
);
CREATE TABLE cardex_log (
    revision INTEGER PRIMARY KEY,
    token BIGINT NOT NULL,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail TEXT NOT NULL,
    touched TEXT NOT NULL
);
CREATE TABLE cardex_records (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    revision BIGINT NOT NULL,
    body TEXT,
    PRIMARY KEY (kind, key)
);
CREATE INDEX cardex_records_by_revision ON cardex_records (revision);
CREATE TABLE cardex_contents (
    digest BLOB NOT NULL PRIMARY KEY,
    -- Set for bytes that were stored ahead of their change, until it is known whether that change came.
    staged_at BIGINT,
    bytes BLOB NOT NULL
);
CREATE INDEX cardex_contents_staged ON cardex_contents (staged_at) WHERE staged_at IS NOT NULL;
INSERT INTO cardex_format VALUES ('catalog', 1);
INSERT INTO cardex_head VALUES (13, -763093880429774098);
INSERT INTO cardex_log VALUES (1, -1163520745178237854, 1798897918641, 'admin', 'rules.set', '', 'VALIDITY=SYNTAX_ONLY', '{}');
INSERT INTO cardex_log VALUES (2, 8527641970807606836, 1798897918655, 'admin', 'group.create', 'support', 'group=created user:ci=developer team:ops=reader', '{"readers":[{"user":"ci"},{"team":"ops"}]}');
INSERT INTO cardex_log VALUES (3, -8511278564602055329, 1798897918661, 'admin', 'webhook.set', 'ci', '', '{}');
INSERT INTO cardex_log VALUES (4, -4822874044434612658, 1798897918673, 'admin', 'artifact.create', 'support/translator@1.0.0', '', '{"entries":[{"group":"support","id":"translator","type":"AGENT_CARD","version":"1.0.0","before":null,"after":["entitled","admin"]}]}');
INSERT INTO cardex_log VALUES (5, 8723116107216630559, 1798897918683, 'admin', 'version.create', 'support/translator@1.1.0', '', '{"entries":[{"group":"support","id":"translator","type":"AGENT_CARD","version":"1.1.0","before":["entitled","admin"],"after":["entitled","admin"]}]}');
INSERT INTO cardex_log VALUES (6, -5863777813372939012, 1798897918690, 'admin', 'artifact.update', 'support/translator', '', '{"entries":[{"group":"support","id":"translator","type":"AGENT_CARD","version":"1.1.0","before":["entitled","admin"],"after":["entitled","admin"]}]}');
INSERT INTO cardex_log VALUES (7, 5564226658768395436, 1798897918697, 'admin', 'rules.set', 'support/translator', 'COMPATIBILITY=BACKWARD', '{"entries":[{"group":"support","id":"translator","type":"AGENT_CARD","version":"1.1.0","before":["entitled","admin"],"after":["entitled","admin"]}]}');
INSERT INTO cardex_log VALUES (8, 7730823231204851113, 1798897918706, 'admin', 'branch.create', 'support/translator', 'stable', '{"entries":[{"group":"support","id":"translator","type":"AGENT_CARD","version":"1.1.0","before":["entitled","admin"],"after":["entitled","admin"]}]}');
INSERT INTO cardex_log VALUES (9, 3775039036241031387, 1798897918713, 'admin', 'comment.create', 'support/translator@1.0.0', '', '{"entries":[{"group":"support","id":"translator","type":"AGENT_CARD","version":"1.1.0","before":["entitled","admin"],"after":["entitled","admin"]}]}');
INSERT INTO cardex_log VALUES (10, -8407049436464979090, 1798897918722, 'admin', 'version.state', 'support/translator@1.0.0', 'enabled to deprecated', '{"entries":[{"group":"support","id":"translator","type":"AGENT_CARD","version":"1.1.0","before":["entitled","admin"],"after":["entitled","admin"]}]}');
INSERT INTO cardex_log VALUES (11, 6174905371982108070, 1798897918735, 'admin', 'artifact.create', 'support/order@1', '', '{"entries":[{"group":"support","id":"order","type":"JSON","version":"1","before":null,"after":["entitled","admin"]}]}');
INSERT INTO cardex_log VALUES (12, 5353592082862500363, 1798897918745, 'admin', 'artifact.retire', 'support/order', '', '{"entries":[{"group":"support","id":"order","type":"JSON","version":"1","before":["entitled","admin"],"after":null}]}');
INSERT INTO cardex_log VALUES (13, -763093880429774098, 1798897918752, 'admin', 'key.create', 'c9b867a7a585a86d', 'keeper role=admin', '{}');
INSERT INTO cardex_records VALUES ('global_rules', '', 1, '{"validity":"SYNTAX_ONLY"}');
INSERT INTO cardex_records VALUES ('counters', '', 11, '{"group":1,"artifact":2,"version":3,"global_id":3,"content_id":3,"comment_id":1}');
INSERT INTO cardex_records VALUES ('groups', '1', 2, '{"number":1,"id":"support","stamps":{"owner":"admin","created_on":1798897918655,"modified_by":"admin","modified_on":1798897918655}}');
INSERT INTO cardex_records VALUES ('team_grants', 'ops', 2, '{"support":"reader"}');
INSERT INTO cardex_records VALUES ('user_grants', 'ci', 2, '{"support":"developer"}');
INSERT INTO cardex_records VALUES ('webhooks', 'ci', 3, '{"url":"http://127.0.0.1:9/cardex","secret":"env:HOOK_SECRET","filter":{"groups":["none"],"types":[]},"caller":{"name":"admin","proof":{"identity":{"display_name":null,"role":"admin","teams":[],"mapped":false,"client":null}}},"since":"2-76584530e9b30e34","modified_on":1798897918661}');
INSERT INTO cardex_records VALUES ('artifacts', '1', 8, '{"number":1,"group":"support","id":"translator","type":"AGENT_CARD","metadata":{"description":"Übersetzt ☃","labels":{"tier":"gold"}},"rules":{"compatibility":"BACKWARD"},"branches":[{"id":"stable","stamps":{"owner":"admin","created_on":1798897918706,"modified_by":"admin","modified_on":1798897918706}}],"origin":"publish","stamps":{"owner":"admin","created_on":1798897918673,"modified_by":"admin","modified_on":1798897918697}}');
INSERT INTO cardex_records VALUES ('versions', '1', 10, '{"number":1,"artifact":1,"id":"1.0.0","global_id":1,"order":1,"state":"DEPRECATED","branches":[["latest",1],["stable",1]],"comments":[{"id":"1","owner":"admin","created_on":1798897918713,"value":"Superseded"}],"stamps":{"owner":"admin","created_on":1798897918673,"modified_by":"admin","modified_on":1798897918722},"content":{"id":1,"blob":"513d242fdbe80e372aa0e7147e18268734abb7f8d4b23c71f51f1e6e87730967","hash":"513d242fdbe80e372aa0e7147e18268734abb7f8d4b23c71f51f1e6e87730967","canonical_hash":"db1fe0d308160b73b00d9337134e87f28c3eddf92e28819c081c233808e5ff67","media_type":"application/json","size":397,"describer":1,"description":{"dialect":"1.0","name":"Translator","text":"The agent called Translator","version":"1.0.0","parts":"translate\u001etranslate\u001eDoes translate\u001edemo\u001d","interfaces":[{"url":"https://agent.example/a2a","protocolBinding":"JSONRPC","protocolVersion":"1.0"}],"keys":[["skill","translate"],["inputmode","text/plain"],["outputmode","text/plain"],["protocolbinding","JSONRPC"],["protocolversion","1.0"],["url","https://agent.example/a2a"],["tag","demo"]]}}}');
INSERT INTO cardex_records VALUES ('versions', '2', 5, '{"number":2,"artifact":1,"id":"1.1.0","global_id":2,"order":2,"state":"ENABLED","branches":[["latest",2]],"stamps":{"owner":"admin","created_on":1798897918683,"modified_by":"admin","modified_on":1798897918683},"content":{"id":2,"blob":"ea3570a039063c7ab8225d95f7a2294e1928543d4ddf92d9426ecf395abc90a4","hash":"ea3570a039063c7ab8225d95f7a2294e1928543d4ddf92d9426ecf395abc90a4","canonical_hash":"1075cefcd2e41d9ec3e260620286d02ba24d01a8698d258bf9c57b5f362de24b","media_type":"application/json","size":473,"describer":1,"description":{"dialect":"1.0","name":"Translator","text":"The agent called Translator","version":"1.1.0","parts":"translate\u001etranslate\u001eDoes translate\u001edemo\u001ddetect\u001edetect\u001eDoes detect\u001edemo\u001d","interfaces":[{"url":"https://agent.example/a2a","protocolBinding":"JSONRPC","protocolVersion":"1.0"}],"keys":[["skill","translate"],["skill","detect"],["inputmode","text/plain"],["outputmode","text/plain"],["protocolbinding","JSONRPC"],["protocolversion","1.0"],["url","https://agent.example/a2a"],["tag","demo"]]}}}');
INSERT INTO cardex_records VALUES ('artifacts', '2', 12, '{"number":2,"group":"support","id":"order","type":"JSON","retired":true,"stamps":{"owner":"admin","created_on":1798897918735,"modified_by":"admin","modified_on":1798897918745}}');
INSERT INTO cardex_records VALUES ('versions', '3', 11, '{"number":3,"artifact":2,"id":"1","global_id":3,"order":1,"state":"ENABLED","branches":[["latest",1]],"stamps":{"owner":"admin","created_on":1798897918735,"modified_by":"admin","modified_on":1798897918735},"content":{"id":3,"blob":"a2c799262a3ce3c19ef5cdd983bf3d12b43ab3c426227091b909dcb7054738c0","hash":"a2c799262a3ce3c19ef5cdd983bf3d12b43ab3c426227091b909dcb7054738c0","canonical_hash":"a2c799262a3ce3c19ef5cdd983bf3d12b43ab3c426227091b909dcb7054738c0","media_type":"application/json","size":17,"describer":1,"description":{}}}');
INSERT INTO cardex_records VALUES ('keys', 'c9b867a7a585a86d', 13, '{"id":"c9b867a7a585a86d","name":"keeper","role":"admin","groups":[],"expires_on":null,"revoked_on":null,"created_by":"admin","created_on":1798897918752,"hash":"6e9897a7014ae92048a53cd0bcc44ce3b4ed7c8dac92c359a3cb778396595a43"}');
INSERT INTO cardex_contents VALUES (X'513D242FDBE80E372AA0E7147E18268734ABB7F8D4B23C71F51F1E6E87730967', NULL, X'7B226E616D65223A225472616E736C61746F72222C226465736372697074696F6E223A22546865206167656E742063616C6C6564205472616E736C61746F72222C2276657273696F6E223A22312E302E30222C22737570706F72746564496E7465726661636573223A5B7B2275726C223A2268747470733A2F2F6167656E742E6578616D706C652F613261222C2270726F746F636F6C42696E64696E67223A224A534F4E525043222C2270726F746F636F6C56657273696F6E223A22312E30227D5D2C226361706162696C6974696573223A7B2273747265616D696E67223A66616C73657D2C2264656661756C74496E7075744D6F646573223A5B22746578742F706C61696E225D2C2264656661756C744F75747075744D6F646573223A5B22746578742F706C61696E225D2C22736B696C6C73223A5B7B226964223A227472616E736C617465222C226E616D65223A227472616E736C617465222C226465736372697074696F6E223A22446F6573207472616E736C617465222C2274616773223A5B2264656D6F225D7D5D7D');
INSERT INTO cardex_contents VALUES (X'EA3570A039063C7AB8225D95F7A2294E1928543D4DDF92D9426ECF395ABC90A4', NULL, X'7B226E616D65223A225472616E736C61746F72222C226465736372697074696F6E223A22546865206167656E742063616C6C6564205472616E736C61746F72222C2276657273696F6E223A22312E312E30222C22737570706F72746564496E7465726661636573223A5B7B2275726C223A2268747470733A2F2F6167656E742E6578616D706C652F613261222C2270726F746F636F6C42696E64696E67223A224A534F4E525043222C2270726F746F636F6C56657273696F6E223A22312E30227D5D2C226361706162696C6974696573223A7B2273747265616D696E67223A66616C73657D2C2264656661756C74496E7075744D6F646573223A5B22746578742F706C61696E225D2C2264656661756C744F75747075744D6F646573223A5B22746578742F706C61696E225D2C22736B696C6C73223A5B7B226964223A227472616E736C617465222C226E616D65223A227472616E736C617465222C226465736372697074696F6E223A22446F6573207472616E736C617465222C2274616773223A5B2264656D6F225D7D2C7B226964223A22646574656374222C226E616D65223A22646574656374222C226465736372697074696F6E223A22446F657320646574656374222C2274616773223A5B2264656D6F225D7D5D7D');
INSERT INTO cardex_contents VALUES (X'A2C799262A3CE3C19EF5CDD983BF3D12B43AB3C426227091B909DCB7054738C0', NULL, X'7B2274797065223A226F626A656374227D');
