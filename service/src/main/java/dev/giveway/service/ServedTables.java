package dev.giveway.service;

import dev.giveway.GivewayException;
import dev.giveway.storage.Storages;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;

/** The tables of one server: those that it was given, and those that it discovers in warehouses. */
final class ServedTables implements AutoCloseable {
  private final ServerContext context;
  private final List<Warehouse> warehouses = new ArrayList<>();
  private final Map<String, ServedTable> tables = new ConcurrentSkipListMap<>();
  private final Set<String> discoveredLocations = ConcurrentHashMap.newKeySet();
  private final Set<String> callerOwnedLocations = new HashSet<>();

  /** Rejects a given table that Giveway may not change. The caller closes {@code openTables}. */
  ServedTables(ServerContext context, List<Table> openTables, List<String> locations) {
    this.context = context;
    for (Table table : openTables) {
      String location = table.storage().location();
      table.serviceStore().requireChangeable();
      callerOwnedLocations.add(location);
      tables.put(location, new ServedTable(location, () -> table, context));
    }
    try {
      locations.forEach(this::addLocation);
      scanWarehouses();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** A live view, ordered by location. */
  Collection<ServedTable> getAll() {
    return tables.values();
  }

  Optional<ServedTable> findByLocation(String location) {
    return Optional.ofNullable(tables.get(location));
  }

  boolean areIdle() {
    return getAll().stream().noneMatch(ServedTable::isBusy);
  }

  boolean hasWarehouses() {
    return !warehouses.isEmpty();
  }

  /**
   * Whether the table was discovered by a scan and then rejected, which is not a server failure.
   */
  boolean isIgnored(ServedTable table) {
    return discoveredLocations.contains(table.getLocation()) && table.isRejected();
  }

  /**
   * Adds the tables that have appeared in the warehouses, and removes those that have disappeared.
   */
  void scanWarehouses() {
    Set<String> present =
        warehouses.stream()
            .flatMap(warehouse -> warehouse.findTableLocations().stream())
            .collect(Collectors.toSet());
    present.stream().filter(this::addTableIfAbsent).forEach(discoveredLocations::add);
    for (ServedTable table : getAll()) {
      if (!present.contains(table.getLocation()) && isIgnored(table) && !table.isBusy()) {
        tables.remove(table.getLocation());
        discoveredLocations.remove(table.getLocation());
        table.releaseResources();
        closeTable(table);
      }
    }
  }

  /** Reopens each location whose table has been deleted, once its work has stopped. */
  void reopenReplacedTables() {
    for (ServedTable table : getAll()) {
      if (table.isReplaced() && !table.isBusy()) {
        table.releaseResources();
        tables.replace(table.getLocation(), table, table.createSuccessor());
        context.executors.unbounded().execute(() -> closeTable(table));
      }
    }
  }

  @Override
  public void close() {
    getAll().forEach(this::closeTable);
    warehouses.forEach(warehouse ->
        ShutdownSteps.runLogged(
            "close " + warehouse.storage().location(), warehouse.storage()::close));
  }

  private void closeTable(ServedTable table) {
    if (!callerOwnedLocations.contains(table.getLocation())) {
      ShutdownSteps.runLogged(
          "close " + table.getLocation(), () -> table.findTable().ifPresent(Table::close));
    }
  }

  private void addLocation(String location) {
    Warehouse warehouse = new Warehouse(Storages.open(location));
    warehouses.add(warehouse);
    if (warehouse.isTable()) {
      try (Table table = openTable(location)) {
        table.serviceStore().requireChangeable();
      }
      addTableIfAbsent(warehouse.storage().location());
      warehouses.remove(warehouse);
      warehouse.storage().close();
    } else if (!warehouse.isDirectory()) {
      throw GivewayException.refused(
          warehouse.storage().location() + " is neither a table nor a directory. Check the path.");
    }
  }

  private Table openTable(String location) {
    return Table.builder(location)
        .environment(context.environment)
        .housekeeping(Housekeeping.NONE)
        .open();
  }

  private boolean addTableIfAbsent(String location) {
    return tables.putIfAbsent(
            location, new ServedTable(location, () -> openTable(location), context))
        == null;
  }
}
