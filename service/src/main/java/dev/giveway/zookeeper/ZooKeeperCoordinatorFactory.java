package dev.giveway.zookeeper;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.service.admission.Coordinator;
import dev.giveway.service.admission.CoordinatorFactory;
import dev.giveway.zookeeper.internal.ZooKeeperAddress;
import java.time.Duration;

/** Serves {@code zookeeper://host:port[,host:port]/path} as the coordinator of servers. */
@Internal
public final class ZooKeeperCoordinatorFactory implements CoordinatorFactory {
  @Override
  public String scheme() {
    return ZooKeeperAddress.SCHEME;
  }

  @Override
  public Coordinator open(String address, Duration session) {
    try {
      ZooKeeperAddress parsed = ZooKeeperAddress.parse(address, "coordinator");
      return new ZooKeeperCoordinator(parsed.connect(session), true, parsed.path());
    } catch (NoClassDefFoundError e) {
      throw GivewayException.refused(
          "A zookeeper:// coordinator needs giveway-zookeeper on the class path: missing class "
              + e.getMessage()
              + ".");
    }
  }
}
