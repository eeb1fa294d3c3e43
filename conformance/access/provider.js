// A real OpenID provider on a loopback port (the argument, or a free one), with controls for the tests under /control.

import { createPrivateKey, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import Provider from "oidc-provider";

const RESOURCE = "urn:cardex";
const state = { keys: [newKey()], redirects: [], down: false, keyFetches: 0, tokenRequests: 0 };

function newKey() {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  return { ...privateKey.export({ format: "jwk" }), kid: randomUUID(), alg: "RS256", use: "sig" };
}

function build() {
  const machine = { grant_types: ["client_credentials"], response_types: [], redirect_uris: [] };
  const provider = new Provider(issuer, {
    jwks: { keys: state.keys },
    cookies: { keys: [randomUUID()] },
    clients: [
      { client_id: "cardex", client_secret: "cardex secret", redirect_uris: state.redirects },
      { client_id: "deploy", client_secret: "s3cret +&%", ...machine },
    ],
    claims: { openid: ["sub"], profile: ["name", "preferred_username"] },
    conformIdTokenClaims: false,
    pkce: { required: () => true },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, name: "A tester", preferred_username: sub }) }),
    // Roles only in the access token, where Keycloak puts them.
    extraTokenClaims: () => ({ realm_access: { roles: ["sr-developer"] } }),
    features: {
      clientCredentials: { enabled: true },
      resourceIndicators: {
        defaultResource: () => RESOURCE,
        useGrantedResource: () => true,
        getResourceServerInfo: () => ({ scope: "api", audience: "cardex", accessTokenFormat: "jwt" }),
      },
    },
  });
  return provider.callback();
}

/** A token with any header and claims, under the current key or under one that the provider does not publish. */
function mint({ header, claims, foreign }) {
  const [key] = state.keys;
  const parts = [{ alg: "RS256", kid: key.kid, ...header }, claims];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  const signer = createPrivateKey({ key: foreign ? newKey() : key, format: "jwk" });
  return `${signed}.${sign("sha256", Buffer.from(signed), signer).toString("base64url")}`;
}

function control({ token, rotate, ...changes }) {
  Object.assign(state, changes, rotate && { keys: [newKey()] });
  if (rotate || changes.redirects) handle = build();
  return { token: token && mint(token), keyFetches: state.keyFetches, tokenRequests: state.tokenRequests };
}

const server = createServer(async (request, response) => {
  if (request.url === "/control") return response.end(JSON.stringify(control(await json(request))));
  if (state.down) return response.writeHead(503).end();
  state.keyFetches += request.url === "/jwks";
  state.tokenRequests += request.url === "/token";
  return handle(request, response);
});
// Closing an idle connection could cross the next request on it.
server.keepAliveTimeout = 0;
await new Promise((resolve) => server.listen(Number(process.argv[2] ?? 0), "127.0.0.1", resolve));
const issuer = `http://127.0.0.1:${server.address().port}`;
let handle = build();
console.log(`issuer ${issuer}`);
