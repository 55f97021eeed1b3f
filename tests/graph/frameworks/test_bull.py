def test_a_job_reaches_the_workers_of_its_queue_and_name(wire):
    app = wire("""
#- workers.ts
import Bull from 'bull';
import { Worker } from 'bullmq';
import { Processor, Process } from '@nestjs/bull';
import * as mq from '@nestjs/bullmq';
export const MAIL = 'mail';
@Processor(MAIL)
export class Mail {
  @Process({ name: 'welcome' }) welcome() {}
  @Process('goodbye') goodbye() {}
}
@mq.Processor('video')
export class Video extends mq.WorkerHost { process() {} }
function resize() {}
new Worker('image', resize);
function prune() {}
export const oldQueue = new Bull('old');
oldQueue.process(5, prune);
#- send.ts
import { Queue } from 'bullmq';
import { InjectQueue } from '@nestjs/bull';
import { MAIL, oldQueue } from './workers';
const imageQueue = new Queue('image');
export class Sender {
  constructor(@InjectQueue(MAIL) private mailQueue: Queue, @InjectQueue('video') private videoQueue: Queue) {}
  enqueue({ name }) { this.mailQueue.add(name, {}); }
  run(otherQueue: Queue) {
    this.mailQueue.add('welcome', {});
    this.mailQueue.addBulk([{ name: 'goodbye' }]);
    this.videoQueue.add('any', {});
    imageQueue.add('any', {});
    oldQueue.add({});
    otherQueue.add('welcome', {});
    this.enqueue({ name: 'goodbye' });
  }
}
""")
    assert [use for use in app.uses() if use.endswith("(likely)")] == [
        "send.ts:9 -> workers.ts::Mail.welcome (likely)",
        "send.ts:10 -> workers.ts::Mail.goodbye (likely)",
        "send.ts:11 -> workers.ts::Video.process (likely)",
        "send.ts:12 -> workers.ts::resize (likely)",
        "send.ts:13 -> workers.ts::prune (likely)",
        "send.ts:15 -> workers.ts::Mail.goodbye (likely)",
    ]
