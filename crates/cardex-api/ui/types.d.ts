// What the modules' JSDoc comments refer to. `/api/v1/openapi.json` describes the replies in full.

type Child = Node | string | number | null | undefined | false | void | Child[];
type Attributes = string | Record<string, any>;
type Parameters_ = Record<string, string | number | boolean | null | undefined | string[]>;
type Tone = "good" | "warn" | "bad" | "info" | "plain";

/** What the default export of a page's module is handed. The signal is aborted when the page is left. */
interface Visit {
  params: Record<string, string>;
  query: URLSearchParams;
  signal: AbortSignal;
}

interface Session {
  release: string;
  address: string;
  name: string;
  role: string | null;
  guarded: boolean;
  signedIn: boolean;
  hasCookie: boolean;
  may: Record<"read" | "write" | "call" | "administer", boolean>;
  signIn: Record<"form" | "key" | "provider" | "basic", boolean>;
}

interface Named {
  groupId: string;
  artifactId: string;
}

interface Problem {
  path: string;
  message: string;
  position?: { line: number; column: number };
}

type MarkdownNode =
  string | { tag: keyof HTMLElementTagNameMap; href?: string; start?: number; children: MarkdownNode[] };

interface Hit extends Named {
  entry: string;
  artifactType: string;
  version: string;
  name: string | null;
  description: string | null;
  skills: string[];
  matched: string | null;
  health: string;
  signature: string;
}

interface Bucket {
  value: string;
  count: number;
}

interface Found {
  count: number;
  hits: Hit[];
  facets?: Record<string, Bucket[]>;
}

interface Part {
  id: string;
  name: string;
  description: string;
  tags: string[];
  examples: string[];
}

interface Version {
  id: string;
  state: string;
  createdBy: string;
  createdOn: string;
  mediaType: string;
  size: number;
  sha256: string;
  dialect: string | null;
  name: string | null;
  partCount: number;
  parts: Part[];
  interfaces: { url: string; protocolBinding: string; protocolVersion: string }[];
  keys: Record<string, string[] | undefined>;
  signature: { state: string; signer: string | null; reason: string | null; uncovered: string[] };
  document: unknown;
  instructions: MarkdownNode[] | null;
}

interface Entry extends Named {
  artifactType: string;
  name: string | null;
  description: string | null;
  about: MarkdownNode[];
  labels: Record<string, string>;
  visibility: string;
  owner: string;
  retired: boolean;
  rules: Record<string, string>;
  rulesInForce: Record<string, string>;
  health: Health | null;
  origin: Origin | null;
  mayChange: boolean;
  mayCall: boolean;
  versionCount: number;
  latest: string | null;
  version: Version | null;
}

interface Files {
  files: { path: string; size: number; executable: boolean }[];
  path: string;
  text: string | null;
  truncated: boolean;
  markdown: MarkdownNode[] | null;
  findings: { severity: string; path: string; line: number; detail: string }[];
}

interface Change {
  message: string;
  breaking: boolean;
  bump: string;
}

type Line = [number, string];

interface Difference {
  verdict: { against: string; compatible: boolean; bump: string; changes: Change[] } | null;
  unjudged: string | null;
  files: { path: string; rows: { old: Line | null; new: Line | null; changed: boolean; breaks?: string[] }[] | null }[];
  truncated: boolean;
}

interface Dependant {
  entry: string;
  artifactType: string;
  uses: string;
  pinned: boolean;
}

interface Dependants {
  count: number;
  dependants: Dependant[];
}

interface Dependencies {
  dependencies: { entry: string; artifactType: string | null; usedBy: string; pinned: boolean }[];
  truncated: boolean;
}

interface Published extends Named {
  entry: string;
  version: string;
  artifactType: string;
  outcome: string;
}

interface Rehearsal {
  accepted: Published | null;
  refusal: string | null;
  problems: Problem[];
}

interface Key {
  id: string;
  name: string;
  role: string | null;
  groups: string[];
  state: string;
  expiresOn: string | null;
  createdOn: string;
  secret?: string;
}

interface AuditEvent {
  time: string;
  caller: string;
  action: string;
  subject: string;
  detail: string;
}

interface Health {
  state: string;
  since: number;
  reason?: string;
  latencyMs?: number;
  by: string;
  checkedAt: number;
}

interface Sync {
  state: string;
  checkedOn: string | null;
  syncedOn: string | null;
  error: string | null;
}

interface Held {
  key: string;
  cause: string;
}

interface Origin extends Sync {
  source: string;
  kind: string;
  location: string | null;
  held: Held | null;
  mayRefresh: boolean;
}

interface Source extends Sync {
  id: string;
  terms: { kind: string; location: string; group: string; intervalSeconds?: number; select?: string; secret?: string };
  owner: string;
  entryCount: number;
  held: Held[];
  entries: { entry: string; standing: string }[];
}

interface Submission extends Named {
  entry: string;
  version: string;
  artifactType: string;
  digest: string;
  authors: string[];
  createdOn: number;
  signature: string;
  decision: { verdict: string; by: string; at: number; reason?: string } | null;
  mayApprove: boolean;
}

interface TrafficPoint {
  time: string;
  calls: number;
  errors: number;
  refused: number;
  medianMs?: number | null;
  p95Ms?: number | null;
}

/** A policy, a quota, an inspection rule or a credential. */
type Terms = Record<string, any>;

interface Explanation {
  allowed: boolean;
  reason: string;
  policies: { id: string; effect: string; dryRun: boolean; outcome: string; error: string | null }[];
  quotas: string[];
  inspections: string[];
  credentials: string[];
  variables: unknown;
}

interface Timed {
  state: string;
  startedAt?: number | null;
  endedAt?: number | null;
}

interface RunSummary extends Timed {
  id: string;
  workflow: string | null;
  name: string;
  caller: string;
  preview: string;
  startedAt: number;
}

interface Run extends RunSummary {
  input: unknown;
  output: unknown;
  error: string | null;
  question: string | null;
  steps: StepRun[];
}

interface StepRun extends Timed {
  id: string;
  needs: string[];
  agent: string | null;
  input: unknown;
  output: unknown;
  error: string | null;
  calls: (Timed & { agent: string; failures?: { agent: string; error: string }[] })[];
}

interface WorkflowGraph {
  steps: {
    id: string;
    description: string | null;
    agent: string | null;
    find: string | null;
    when: string | null;
    gather: string | null;
    prompt: string | null;
  }[];
  edges: { from: string; to: string }[];
}

interface RecordedCall {
  entry: string;
  operation: string;
  skill: string;
  tool: string;
  outcome: string;
  reason: string;
  rule: string;
  notes: string[];
  durationMs: number;
}
