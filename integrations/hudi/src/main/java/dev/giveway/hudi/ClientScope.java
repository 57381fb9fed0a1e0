package dev.giveway.hudi;

import java.util.ArrayList;
import java.util.List;
import org.apache.hudi.client.BaseHoodieClient;
import org.apache.hudi.client.BaseHoodieWriteClient;
import org.jspecify.annotations.Nullable;

/**
 * Closes the clients that a command creates on this thread. Hudi's ALTER TABLE leaves its client
 * open, so a failed one would keep its heartbeat, and block plans, until the driver exits.
 */
final class ClientScope {
  private static final ThreadLocal<@Nullable List<BaseHoodieClient>> CLIENTS = new ThreadLocal<>();

  private ClientScope() {}

  static void runCommand(Runnable command) {
    List<BaseHoodieClient> clients = new ArrayList<>();
    CLIENTS.set(clients);
    try {
      command.run();
    } finally {
      CLIENTS.remove();
      clients.forEach(BaseHoodieClient::close);
    }
  }

  /**
   * Does nothing outside {@link #runCommand}, or for the table service client that a write client
   * owns.
   */
  static void registerClient(BaseHoodieClient client) {
    List<BaseHoodieClient> clients = CLIENTS.get();
    if (clients != null && client instanceof BaseHoodieWriteClient) {
      clients.add(client);
    }
  }
}
