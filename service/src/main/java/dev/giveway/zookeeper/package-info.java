/** Admission queues in ZooKeeper. These classes need {@code giveway-zookeeper} at run time. */
@NullMarked
package dev.giveway.zookeeper;

import org.jspecify.annotations.NullMarked;
