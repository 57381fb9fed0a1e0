package dev.giveway.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** The page's bind address, allowed hosts and token. The token never leaves this object. */
public final class WebSettings {
  /** The environment variable that holds the token. */
  static final String TOKEN_VARIABLE = "GIVEWAY_WEB_TOKEN";

  private static final Pattern TOKEN = Pattern.compile("[!-~]{16,1024}");
  private static final Pattern NAME = Pattern.compile("[a-z0-9_.-]{1,253}");
  private static final Pattern ADDRESS =
      Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\[[0-9a-f:.]{2,45}]");

  private final InetSocketAddress address;
  private final Set<String> allowedHosts = new HashSet<>(Set.of("localhost"));
  private final String token;

  /**
   * Validates the settings, and rejects an address other than loopback if there is no token.
   *
   * @param port zero for any free one
   * @param hosts the names under which the page is reached, besides localhost and addresses
   * @param variables the process's environment
   */
  public WebSettings(String bind, int port, List<String> hosts, Map<String, String> variables) {
    if (port < 0 || port > 65535) {
      throw GivewayException.refused(
          port + " is not a port. Give one up to 65535, or 0 for any free one.");
    }
    this.address = new InetSocketAddress(resolveAddress(bind), port);
    this.token = variables.getOrDefault(TOKEN_VARIABLE, "").strip();
    if (!token.isEmpty() && !TOKEN.matcher(token).matches()) {
      throw GivewayException.refused(
          TOKEN_VARIABLE
              + " must be 16 to 1024 ASCII characters with no spaces. `openssl rand -hex 24` makes a token.");
    } else if (token.isEmpty() && !address.getAddress().isLoopbackAddress()) {
      throw GivewayException.refused(
          "Other machines can reach "
              + bind
              + ", so the page needs a token. Set "
              + TOKEN_VARIABLE
              + ".");
    }
    allowedHosts.add(bind.toLowerCase(Locale.ROOT));
    for (String host : hosts) {
      String name = host.strip().toLowerCase(Locale.ROOT);
      if (!NAME.matcher(name).matches()) {
        throw GivewayException.refused(
            "'" + host + "' is not a host name. Write one like giveway.example.com, with no port.");
      }
      allowedHosts.add(name);
    }
  }

  private static InetAddress resolveAddress(String bind) {
    try {
      return InetAddress.getByName(bind);
    } catch (UnknownHostException e) {
      throw GivewayException.refused("'" + bind + "' is not an address or a known host name.");
    }
  }

  InetSocketAddress getAddress() {
    return address;
  }

  /** Prevents DNS rebinding. That attack needs a host name, so IP addresses are always allowed. */
  boolean isHostAllowed(String hostHeader) {
    String host = hostHeader.toLowerCase(Locale.ROOT).replaceFirst(":\\d{1,5}$", "");
    return allowedHosts.contains(host) || ADDRESS.matcher(host).matches();
  }

  /** Takes the token as a bearer, or as the password that a browser asks for. */
  boolean isAuthorized(String authorization) {
    String[] parts = authorization.strip().split(" +", 2);
    String offered =
        parts.length < 2
            ? ""
            : switch (parts[0].toLowerCase(Locale.ROOT)) {
              case "bearer" -> parts[1];
              case "basic" -> decodePassword(parts[1]);
              default -> "";
            };
    return token.isEmpty() || MessageDigest.isEqual(offered.getBytes(UTF_8), token.getBytes(UTF_8));
  }

  private static String decodePassword(String credentials) {
    try {
      String pair = new String(Base64.getDecoder().decode(credentials), UTF_8);
      return pair.substring(pair.indexOf(':') + 1);
    } catch (IllegalArgumentException notBase64) {
      return "";
    }
  }
}
