import { DEMO_KEY, DEMO_ORIGIN } from './origin.ts';

export const DEMO_DOCUMENT = `openapi: 3.1.0
info:
  title: Lighthouses
  version: 1.0.0
  description: >-
    The lights of an imaginary coast. Toolwright answers this API itself,
    so live calls work offline. Edit anything, or paste your own document.
servers:
  - url: ${DEMO_ORIGIN}
tags:
  - name: lighthouses
    description: Find lighthouses and register new ones.
  - name: keeping
    description: For those who hold the key.

paths:
  /lighthouses:
    get:
      operationId: listLighthouses
      tags: [lighthouses]
      summary: List lighthouses
      description: From north to south, a page at a time.
      parameters:
        - name: colour
          in: query
          description: Only lights of this colour.
          schema: { $ref: '#/components/schemas/Colour' }
        - name: limit
          in: query
          description: Lighthouses per page.
          schema: { type: integer, minimum: 1, maximum: 20, default: 5 }
          example: 2
        - name: after
          in: query
          description: The "next" value of the page before.
          schema: { type: string }
      responses:
        '200':
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [lighthouses, next]
                properties:
                  lighthouses:
                    type: array
                    items: { $ref: '#/components/schemas/Lighthouse' }
                  next: { type: [string, 'null'], examples: [gull-rock] }
    post:
      operationId: createLighthouse
      tags: [lighthouses]
      summary: Register a lighthouse
      description: The name must be new to the coast. Nothing is stored.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Lighthouse' }
            example: { name: Otter Ledge, colour: green, height: 18 }
      responses:
        '201':
          description: The lighthouse, with its id.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Lighthouse' }
              example: { id: otter-ledge, name: Otter Ledge, colour: green, height: 18 }
        '422':
          description: The name is taken.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Problem' }
              example: { message: There is already a lighthouse named Gull Rock. }

  /lighthouses/{id}:
    get:
      operationId: getLighthouse
      tags: [lighthouses]
      summary: Get a lighthouse
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '200':
          description: The lighthouse.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Lighthouse' }
        '404': { $ref: '#/components/responses/NotFound' }

  /lighthouses/{id}/postcard:
    get:
      operationId: getPostcard
      tags: [lighthouses]
      summary: Get a postcard
      description: A picture of the lighthouse at night.
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '200':
          description: The picture.
          content:
            image/png: {}
        '404': { $ref: '#/components/responses/NotFound' }

  /lighthouses/{id}/logbook:
    get:
      operationId: readLogbook
      tags: [keeping]
      summary: Read the logbook
      description: What happened on the last watch. It needs the keeper's key.
      security:
        - keeperKey: []
      parameters:
        - $ref: '#/components/parameters/Id'
      responses:
        '200':
          description: The entries, earliest first.
          content:
            application/json:
              schema:
                type: object
                required: [entries]
                properties:
                  entries:
                    type: array
                    items:
                      type: object
                      properties:
                        time: { type: string, examples: ['19:42'] }
                        note: { type: string, examples: [Lamp lit.] }
        '401':
          description: The key is missing or wrong.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Problem' }
              example: { message: The logbook is locked. }
        '404': { $ref: '#/components/responses/NotFound' }

components:
  securitySchemes:
    keeperKey:
      type: apiKey
      in: header
      name: X-Keeper-Key
      description: The demo key is ${DEMO_KEY}
  parameters:
    Id:
      name: id
      in: path
      required: true
      description: The lighthouse's id, from listLighthouses.
      schema: { type: string }
      example: gull-rock
  responses:
    NotFound:
      description: No lighthouse has this id.
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Problem' }
          example: { message: No lighthouse has the id atlantis. }
  schemas:
    Colour:
      type: string
      enum: [red, green, white]
    Lighthouse:
      type: object
      required: [id, name, colour, height]
      properties:
        id: { type: string, readOnly: true }
        name: { type: string, minLength: 1, maxLength: 60 }
        colour: { $ref: '#/components/schemas/Colour' }
        height: { type: integer, minimum: 1, description: Metres from foot to lamp. }
        signal: { type: string, description: How the light flashes. }
      examples:
        - id: gull-rock
          name: Gull Rock
          colour: red
          height: 31
          signal: Two flashes every 10 seconds
    Problem:
      type: object
      required: [message]
      properties:
        message: { type: string }
`;
