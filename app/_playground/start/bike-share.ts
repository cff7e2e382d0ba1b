export const BIKE_SHARE = `swagger: '2.0'
info:
  title: Bike share
  version: '1.4'
  description: Find a station, take a bike, bring it back.
host: bikes.example.com
basePath: /api
schemes: [https]
consumes: [application/json]
produces: [application/json]
securityDefinitions:
  riderKey: { type: apiKey, in: header, name: X-Rider-Key }
paths:
  /stations:
    get:
      operationId: listStations
      tags: [Stations]
      summary: List stations that have bikes
      parameters:
        - name: kinds
          in: query
          type: array
          collectionFormat: pipes
          items: { type: string, enum: [classic, electric, cargo] }
      responses:
        200:
          description: The stations.
          schema:
            type: array
            items: { $ref: '#/definitions/Station' }
  /stations/nearby:
    get:
      operationId: nearbyStations
      tags: [Stations]
      summary: List stations near a point
      deprecated: true
      responses:
        200:
          description: The stations.
  /stations/{id}:
    get:
      tags: [Stations]
      parameters:
        - { name: id, in: path, required: true, type: integer }
      responses:
        200:
          description: The station.
          schema: { $ref: '#/definitions/Station' }
        404:
          description: There is no such station.
  /rides:
    post:
      operationId: startRide
      tags: [Rides]
      summary: Unlock a bike and start a ride
      security:
        - riderKey: []
      parameters:
        - name: ride
          in: body
          required: true
          schema: { $ref: '#/definitions/Ride' }
      responses:
        201:
          description: The ride has started.
          schema: { $ref: '#/definitions/Ride' }
  /rides/{id}/end:
    post:
      operationId: endRide
      tags: [Rides]
      summary: Dock the bike and end a ride
      security:
        - riderKey: []
      consumes: [application/x-www-form-urlencoded]
      parameters:
        - { name: id, in: path, required: true, type: integer }
        - { name: stationId, in: formData, required: true, type: integer }
        - { name: damage, in: formData, type: string, description: What needs repair. }
      responses:
        204:
          description: The ride has ended.
definitions:
  Station:
    type: object
    properties:
      id: { type: integer, example: 12 }
      name: { type: string, example: Harbour Square }
      bikes: { type: integer, example: 7 }
      closedUntil: { type: string, format: date, x-nullable: true }
  Ride:
    type: object
    required: [stationId]
    properties:
      id: { type: integer, readOnly: true, example: 9041 }
      stationId: { type: integer, example: 12 }
      kind: { type: string, enum: [classic, electric, cargo] }
`;
