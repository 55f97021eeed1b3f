def test_senders_reach_handlers_and_tokens_their_providers(wire):
    app = wire("""
#- names.ts
export class Saved { static getName() { return 'saved'; } }
export class Ship {}
export const CLOCK = Symbol('clock');
#- handlers.ts
import { Injectable, Module, CanActivate } from '@nestjs/common';
import { OnEvent } from '@nestjs/event-emitter';
import { CommandHandler } from '@nestjs/cqrs';
import { MessagePattern } from '@nestjs/microservices';
import { Cron } from '@nestjs/schedule';
import { Saved, Ship, CLOCK } from './names';
@Injectable()
export class Tasks implements CanActivate {
  @OnEvent(Saved.getName()) saved() {}
  @OnEvent('lost') lost() {}
  @MessagePattern({ cmd: 'sum' }) sum() {}
  @Cron('* * * * *') tick() {}
  onModuleInit() {}
  canActivate() {}
  transform() {}
}
@CommandHandler(Ship)
export class Shipper { execute() {} }
export class Clock {}
@Module({ providers: [{ provide: CLOCK, useClass: Clock }, { provide: 'tasks', useExisting: Tasks }] })
export class App {}
#- send.ts
import { Inject } from '@nestjs/common';
import { EventEmitter2 } from '@nestjs/event-emitter';
import { CommandBus } from '@nestjs/cqrs';
import { ClientProxy } from '@nestjs/microservices';
import { Saved, Ship, CLOCK } from './names';
export class Sender {
  constructor(
    @Inject(CLOCK) clock,
    @Inject('tasks') tasks,
    private events: EventEmitter2, private bus: CommandBus, private client: ClientProxy,
  ) {}
  run(socket) {
    this.events.emit(Saved.getName());
    this.events.emit('lost');
    this.bus.execute(new Ship());
    this.client.send({ cmd: 'sum' }, 1);
    this.client.send({ cmd: 'other' }, 1);
    socket.emit('lost');
  }
}
""")
    assert [use for use in app.uses() if use.startswith("send.ts") and "handlers.ts" in use] == [
        "send.ts:8 -> handlers.ts::Clock (likely)",
        "send.ts:9 -> handlers.ts::Tasks (likely)",
        "send.ts:13 -> handlers.ts::Tasks.saved (likely)",
        "send.ts:14 -> handlers.ts::Tasks.lost (likely)",
        "send.ts:15 -> handlers.ts::Shipper.execute (likely)",
        "send.ts:16 -> handlers.ts::Tasks.sum (likely)",
    ]
    assert [entry.partition("::")[2] for entry in app.entry_points()] == [
        "Shipper.execute: NestJS",
        "Tasks.canActivate: NestJS",
        "Tasks.lost: NestJS",
        "Tasks.onModuleInit: NestJS",
        "Tasks.saved: NestJS",
        "Tasks.sum: NestJS",
        "Tasks.tick: NestJS's scheduler",
    ]
