/** What the lock shares with the coordinator in the service module. */
@NullMarked
package dev.giveway.zookeeper.internal;

import org.jspecify.annotations.NullMarked;
