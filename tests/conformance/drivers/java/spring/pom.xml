<?xml version="1.0" encoding="UTF-8"?>
<!-- Only fetches jars. scripts/conformance.sh gives the versions and compiles the driver. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>leaseline</groupId>
  <artifactId>spring-driver</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.springframework.integration</groupId>
      <artifactId>spring-integration-redis</artifactId>
      <version>${library}</version>
    </dependency>
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
      <version>${jedis}</version>
    </dependency>
  </dependencies>
</project>
