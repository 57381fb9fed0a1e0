package dev.giveway.service.publishers;

import dev.giveway.format.Setting;
import dev.giveway.service.events.Publisher;
import dev.giveway.service.support.Values;
import java.util.List;

/** Creates publishers of one type. List yours in {@code META-INF/services} to add a type. */
public interface PublisherFactory {
  /** The value of {@code publisher.NAME.type}. */
  String type();

  /** Its settings. Those named {@code password} or {@code token} are secrets. */
  List<Setting<?>> settings();

  /** Rejects invalid settings. It must not connect: the destination may be down. */
  Publisher create(Values values);
}
