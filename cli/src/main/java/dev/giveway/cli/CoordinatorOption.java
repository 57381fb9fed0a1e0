package dev.giveway.cli;

import dev.giveway.service.ServerSettings;
import dev.giveway.service.admission.Coordinator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The address of the coordinator, which stores the admission queues. */
final class CoordinatorOption {
  @Option(
      names = "--coordinator",
      paramLabel = "ADDRESS",
      defaultValue = "${env:GIVEWAY_COORDINATOR}",
      description =
          "zookeeper://host:port/path, to share the queues between servers; or a local directory. Default: GIVEWAY_COORDINATOR, or else ~/.giveway.")
  private @Nullable String address;

  Coordinator open(ServerSettings settings) {
    // Java reads user.home from the password file, where a container's user often has no entry.
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return Coordinator.open(
        address == null || address.isBlank() ? home + "/.giveway" : address.strip(),
        settings.coordinatorSession());
  }
}
