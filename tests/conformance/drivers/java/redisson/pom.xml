<?xml version="1.0" encoding="UTF-8"?>
<!-- Only fetches jars. scripts/conformance.sh gives the version and compiles the driver. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>leaseline</groupId>
  <artifactId>redisson-driver</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson</artifactId>
      <version>${library}</version>
    </dependency>
  </dependencies>
</project>
