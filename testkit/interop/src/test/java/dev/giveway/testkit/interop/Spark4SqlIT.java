package dev.giveway.testkit.interop;

import dev.giveway.testkit.stock.Engine;

class Spark4SqlIT extends SqlContract {
  @Override
  Engine getEngine() {
    return Engine.SPARK_4_HUDI_1_2;
  }
}
