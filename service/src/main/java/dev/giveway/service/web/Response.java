package dev.giveway.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import dev.giveway.internal.util.Json;
import java.io.IOException;
import java.util.UUID;

/** An HTTP response, with the security headers of the page. */
record Response(int status, String type, String body) {
  private static final String CONTENT_SECURITY_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
          + "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

  /** The value is still loading, so the client should retry. */
  static final Response PENDING = ofJson(202, Json.object("waiting", true));

  static Response ofJson(int status, Object value) {
    return new Response(status, "application/json", Json.toText(value));
  }

  static Response ofText(int status, String message) {
    return new Response(status, "text/plain", message + "\n");
  }

  void send(HttpExchange exchange) throws IOException {
    Headers headers = exchange.getResponseHeaders();
    headers.set("Content-Type", type.contains("charset") ? type : type + "; charset=utf-8");
    headers.set("Content-Security-Policy", CONTENT_SECURITY_POLICY);
    headers.set("X-Content-Type-Options", "nosniff");
    headers.set("Cross-Origin-Resource-Policy", "same-origin");
    headers.set("Referrer-Policy", "no-referrer");
    headers.set("Cache-Control", "no-store");
    byte[] bytes = body.getBytes(UTF_8);
    // The page polls, and a long timeline that has not changed need not be sent again.
    String tag = '"' + UUID.nameUUIDFromBytes(bytes).toString() + '"';
    headers.set("ETag", tag);
    if (status == 200 && tag.equals(exchange.getRequestHeaders().getFirst("If-None-Match"))) {
      exchange.sendResponseHeaders(304, -1);
    } else if (exchange.getRequestMethod().equals("HEAD")) {
      exchange.sendResponseHeaders(status, -1);
    } else {
      exchange.sendResponseHeaders(status, bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }
}
