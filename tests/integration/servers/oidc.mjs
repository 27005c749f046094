// A strict OAuth server: PKCE is required, and a refresh token works once. Arguments: port, redirect address.
import Provider from "oidc-provider";

const [port, callback] = process.argv.slice(2);
const client = {
  client_id: "photoplay",
  client_secret: "secret",
  token_endpoint_auth_method: "client_secret_post",
  grant_types: ["authorization_code", "refresh_token"],
  redirect_uris: [callback],
};
const options = { pkce: { required: () => true }, rotateRefreshToken: true, features: { revocation: { enabled: true } } };
new Provider(`http://127.0.0.1:${port}`, { clients: [client], ...options }).listen(Number(port), "127.0.0.1");
