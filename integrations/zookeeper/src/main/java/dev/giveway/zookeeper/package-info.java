/** The table's lock in ZooKeeper. */
@NullMarked
package dev.giveway.zookeeper;

import org.jspecify.annotations.NullMarked;
