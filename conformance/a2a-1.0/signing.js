// Signs or verifies a card with the official JavaScript SDK: `sign CARD KEY.pem ALG`, or `verify CARD JWKS`.

import { createPrivateKey, createPublicKey } from "node:crypto";
import { readFileSync } from "node:fs";

import { generateAgentCardSignature, verifyAgentCardSignature } from "@a2a-js/sdk";

const [action, cardFile, keyFile, alg] = process.argv.slice(2);
const card = JSON.parse(readFileSync(cardFile, "utf8"));
const key = readFileSync(keyFile, "utf8");

if (action === "sign") {
  const sign = generateAgentCardSignature(createPrivateKey(key), { alg, kid: "theirs", typ: "JOSE" });
  console.log(JSON.stringify(await sign(card)));
} else {
  const find = async (kid) => createPublicKey({ key: JSON.parse(key).keys.find((it) => it.kid === kid), format: "jwk" });
  await verifyAgentCardSignature(find)(card);
}
