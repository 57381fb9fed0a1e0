package dev.giveway.testkit.interop;

import dev.giveway.testkit.stock.Engine;

class Spark3SqlIT extends SqlContract {
  @Override
  Engine getEngine() {
    return Engine.SPARK_3_HUDI_1_2;
  }
}
